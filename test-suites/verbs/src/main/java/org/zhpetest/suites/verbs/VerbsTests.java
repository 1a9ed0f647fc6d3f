package org.zhpetest.suites.verbs;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.rdma.adapter.AdapterTestbed;
import org.zhpetest.suites.infiniband.Infiniband;

/** Puts a class into the verbs suite. */
@Retention(RetentionPolicy.RUNTIME)
@Infiniband
@Tag("verbs")
@ZhpeSuite(value = "verbs", on = AdapterTestbed.class)
@interface VerbsTests {}
