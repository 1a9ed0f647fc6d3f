/** What the driver does on a bridge that is slow, noisy or faulty, and what it keeps from users. */
@NullMarked
package org.zhpetest.suites.bridge;

import org.jspecify.annotations.NullMarked;
