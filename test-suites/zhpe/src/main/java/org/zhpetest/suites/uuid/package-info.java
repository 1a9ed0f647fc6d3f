/** UUID_IMPORT and UUID_FREE. */
@NullMarked
package org.zhpetest.suites.uuid;

import org.jspecify.annotations.NullMarked;
