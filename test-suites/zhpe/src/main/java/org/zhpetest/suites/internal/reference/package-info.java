/** What a correct driver and bridge do, after HPE's source. Nothing here touches a device. */
@NullMarked
package org.zhpetest.suites.internal.reference;

import org.jspecify.annotations.NullMarked;
