/** The commands of zhpe-test.jar. Not part of the public API. */
@NullMarked
package org.zhpetest.runner.internal;

import org.jspecify.annotations.NullMarked;
