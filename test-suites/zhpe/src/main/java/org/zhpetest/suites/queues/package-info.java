/** Allocating queues, and how their rings behave. */
@NullMarked
package org.zhpetest.suites.queues;

import org.jspecify.annotations.NullMarked;
