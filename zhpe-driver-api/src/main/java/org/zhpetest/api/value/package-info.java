/**
 * One parser for each kind of value that users type. Each throws an {@link
 * java.lang.IllegalArgumentException} that names the value and says what is wrong with it.
 */
@NullMarked
package org.zhpetest.api.value;

import org.jspecify.annotations.NullMarked;
