/**
 * Checked access to the zhpe driver: a {@link org.zhpetest.api.Device} and the handles it gives
 * out.
 */
@NullMarked
package org.zhpetest.api;

import org.jspecify.annotations.NullMarked;
