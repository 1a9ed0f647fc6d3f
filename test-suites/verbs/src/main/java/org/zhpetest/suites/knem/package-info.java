/** Copies between processes through the kernel. */
@NullMarked
package org.zhpetest.suites.knem;

import org.jspecify.annotations.NullMarked;
