/** What the commands share: their flags, and how they explain a failure. */
@NullMarked
package org.zhpetest.runner.internal.options;

import org.jspecify.annotations.NullMarked;
