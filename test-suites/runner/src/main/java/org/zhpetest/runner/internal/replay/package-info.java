/** The record and replay commands. docs/recordings.md describes the format. */
@NullMarked
package org.zhpetest.runner.internal.replay;

import org.jspecify.annotations.NullMarked;
