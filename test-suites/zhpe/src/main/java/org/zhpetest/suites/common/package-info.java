/** Checks that several suites share. */
@NullMarked
package org.zhpetest.suites.common;

import org.jspecify.annotations.NullMarked;
