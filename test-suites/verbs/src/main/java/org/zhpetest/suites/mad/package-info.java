/** Management datagrams. */
@NullMarked
package org.zhpetest.suites.mad;

import org.jspecify.annotations.NullMarked;
