/** The {@code defects} command: which tests catch which seeded defect. */
@NullMarked
package org.zhpetest.runner.internal.defects;

import org.jspecify.annotations.NullMarked;
