/** Commands, completions and messages, and the rings that carry them. */
@NullMarked
package org.zhpetest.api.ring;

import org.jspecify.annotations.NullMarked;
