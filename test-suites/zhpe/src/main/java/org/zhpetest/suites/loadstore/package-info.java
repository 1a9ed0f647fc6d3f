/** Loads and stores through a CPU-visible import. */
@NullMarked
package org.zhpetest.suites.loadstore;

import org.jspecify.annotations.NullMarked;
