/** The driver's 15 requests, unchecked: every status comes back as a value. */
@NullMarked
package org.zhpetest.api.raw;

import org.jspecify.annotations.NullMarked;
