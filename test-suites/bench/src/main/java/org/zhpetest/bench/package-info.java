/** The benchmark: it times commands, verifies what they did, and compares runs with a baseline. */
@API(status = API.Status.INTERNAL)
@NullMarked
package org.zhpetest.bench;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
