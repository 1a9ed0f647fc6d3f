/**
 * Plug-ins that make the driver suites the tests of PIT, with the simulator as the code to mutate.
 */
@NullMarked
package org.zhpetest.mutation;

import org.jspecify.annotations.NullMarked;
