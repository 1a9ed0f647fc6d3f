/** Loading and unloading the module, which only a guest allows. */
@NullMarked
package org.zhpetest.suites.loading;

import org.jspecify.annotations.NullMarked;
