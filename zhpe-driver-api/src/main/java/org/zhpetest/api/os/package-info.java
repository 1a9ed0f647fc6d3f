/** What the driver needs from Linux: device files, native memory and errno. */
@NullMarked
package org.zhpetest.api.os;

import org.jspecify.annotations.NullMarked;
