/** Random sequences of requests and commands, checked against the reference model. */
@NullMarked
package org.zhpetest.suites.model;

import org.jspecify.annotations.NullMarked;
