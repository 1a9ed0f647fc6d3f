/** Fabric-attached memory. */
@NullMarked
package org.zhpetest.suites.fam;

import org.jspecify.annotations.NullMarked;
