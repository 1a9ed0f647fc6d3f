package org.zhpetest.suites.infiniband;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Marks an InfiniBand suite. Its tests run in a worker, so JUnit may run other classes meanwhile.
 */
@Retention(RetentionPolicy.RUNTIME)
@Tag("infiniband")
@Execution(ExecutionMode.CONCURRENT)
public @interface Infiniband {}
