/** What the verbs, mad and knem suites share. */
@NullMarked
package org.zhpetest.suites.infiniband;

import org.jspecify.annotations.NullMarked;
