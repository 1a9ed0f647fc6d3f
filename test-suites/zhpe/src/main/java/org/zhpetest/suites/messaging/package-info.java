/** ENQA, receive queues and their interrupts. */
@NullMarked
package org.zhpetest.suites.messaging;

import org.jspecify.annotations.NullMarked;
