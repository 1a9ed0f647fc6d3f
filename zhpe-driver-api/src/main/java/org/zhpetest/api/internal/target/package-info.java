/** How the harness reaches a target without knowing which. Not part of the public API. */
@NullMarked
package org.zhpetest.api.internal.target;

import org.jspecify.annotations.NullMarked;
