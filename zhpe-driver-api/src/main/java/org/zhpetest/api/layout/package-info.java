/** Where the fields of the bridge's registers, commands and completions lie. */
@API(status = API.Status.INTERNAL)
@NullMarked
package org.zhpetest.api.layout;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
