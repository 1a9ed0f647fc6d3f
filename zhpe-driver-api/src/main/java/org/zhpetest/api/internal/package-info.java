/** Layouts and native calls. Not part of the public API. */
@NullMarked
package org.zhpetest.api.internal;

import org.jspecify.annotations.NullMarked;
