/** Helpers that several suites share. Not part of the public API. */
@NullMarked
package org.zhpetest.suites.internal;

import org.jspecify.annotations.NullMarked;
