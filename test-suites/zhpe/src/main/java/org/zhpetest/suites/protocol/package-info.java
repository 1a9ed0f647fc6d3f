/** The device files themselves: open, write, read, poll and mmap, and INIT and FEATURE. */
@NullMarked
package org.zhpetest.suites.protocol;

import org.jspecify.annotations.NullMarked;
