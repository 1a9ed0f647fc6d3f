/** The bench command. docs/bench.md describes its method and its files. */
@NullMarked
package org.zhpetest.runner.internal.bench;

import org.jspecify.annotations.NullMarked;
