/** Reads the kernel's log. Not part of the public API. */
@NullMarked
package org.zhpetest.api.internal.kernel;

import org.jspecify.annotations.NullMarked;
