/**
 * The driver suites. A test says what a correct driver does, and knows nothing of where it runs.
 */
@NullMarked
package org.zhpetest.suites;

import org.jspecify.annotations.NullMarked;
