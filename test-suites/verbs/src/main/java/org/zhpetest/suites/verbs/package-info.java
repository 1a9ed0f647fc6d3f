/** The verbs of an adapter. */
@NullMarked
package org.zhpetest.suites.verbs;

import org.jspecify.annotations.NullMarked;
