/** The entry point of zhpe-test.jar. */
@NullMarked
package org.zhpetest.runner;

import org.jspecify.annotations.NullMarked;
