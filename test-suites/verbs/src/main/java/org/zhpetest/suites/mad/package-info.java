/** The mad suite: subnet management and administration, asked through libibumad. */
@NullMarked
package org.zhpetest.suites.mad;

import org.jspecify.annotations.NullMarked;
