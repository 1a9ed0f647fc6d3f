/** PUT, GET and their immediate forms. */
@NullMarked
package org.zhpetest.suites.transfer;

import org.jspecify.annotations.NullMarked;
