/** What the driver does when processes fork, die, or reach for what is not theirs. */
@NullMarked
package org.zhpetest.suites.lifecycle;

import org.jspecify.annotations.NullMarked;
