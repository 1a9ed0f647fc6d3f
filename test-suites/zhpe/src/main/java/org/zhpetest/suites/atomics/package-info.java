/** The ten atomics. */
@NullMarked
package org.zhpetest.suites.atomics;

import org.jspecify.annotations.NullMarked;
