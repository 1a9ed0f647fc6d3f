/** Registering local memory and importing remote memory. */
@NullMarked
package org.zhpetest.suites.memory;

import org.jspecify.annotations.NullMarked;
