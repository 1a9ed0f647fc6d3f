package org.zhpetest.suites.mad;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.rdma.mad.subnet.SubnetTestbed;
import org.zhpetest.suites.infiniband.Infiniband;

/** Puts a class into the mad suite. */
@Retention(RetentionPolicy.RUNTIME)
@Infiniband
@Tag("mad")
@ZhpeSuite(value = "mad", on = SubnetTestbed.class)
@interface MadTests {}
