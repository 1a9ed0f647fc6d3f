package org.zhpetest.api.internal.kernel;

/**
 * One fault that the kernel or a driver has logged.
 *
 * @param title the same from run to run, such as {@code KASAN: use-after-free in zhpe_write}
 * @param text all its lines
 */
public record KernelReport(String title, String text) {}
