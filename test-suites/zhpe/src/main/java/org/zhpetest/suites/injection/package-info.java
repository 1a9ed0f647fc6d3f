/** Calls that go wrong part of the way: failed allocations, failed copies and signals. */
@NullMarked
package org.zhpetest.suites.injection;

import org.jspecify.annotations.NullMarked;
