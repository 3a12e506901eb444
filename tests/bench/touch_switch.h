/* SPDX-License-Identifier: MIT */
/* Instructions that do nothing, by which a guest switches the plugin in touch.c. */
#ifndef BENCH_TOUCH_SWITCH_H
#define BENCH_TOUCH_SWITCH_H

#define SWITCH_ON 0xd2817c3f /* mov xzr, #0xbe1 */
#define SWITCH_OFF 0xd2817c5f /* mov xzr, #0xbe2 */
/* Begins another part of the report, and is far quicker than off and on. The core must be idle. */
#define SWITCH_NEXT 0xd2817c7f /* mov xzr, #0xbe3 */

#endif
