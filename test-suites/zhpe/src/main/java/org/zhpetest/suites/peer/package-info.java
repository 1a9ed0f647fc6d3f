/** The driver against a scripted node, which plays the peers that no good driver is. */
@NullMarked
package org.zhpetest.suites.peer;

import org.jspecify.annotations.NullMarked;
