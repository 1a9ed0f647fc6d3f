/** What the zhpe suites and the InfiniBand suites share. */
@NullMarked
package org.zhpetest.suites.common;

import org.jspecify.annotations.NullMarked;
