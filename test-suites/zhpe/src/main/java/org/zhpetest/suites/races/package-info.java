/** Pairs of calls at once, which must come out as in one of their two serial orders. */
@NullMarked
package org.zhpetest.suites.races;

import org.jspecify.annotations.NullMarked;
