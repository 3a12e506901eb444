// SPDX-License-Identifier: MIT
/* Compare each sample from one of the rig's devices with the one that must come next. */
#include <offlet/hyplet.h>

HYP_BUDGET(1000);
HYP_VALUE(long, right);
HYP_VALUE(long, wrong);
HYP_PARAM(long, must_fault, 0);

static long judge(int is_right)
{
	right += is_right;
	wrong += !is_right;
	return 0;
}

/* Channel 0 of tests/rig/buses/rig_spi.c, after its null bit */
long check_adc(long now_ns, long status, long count, long c)
{
	const unsigned char *bytes = hyp_received();
	long sample = (bytes[1] & 0x1f) << 8 | bytes[2];

	return judge(status == HYP_OK && count == 3 &&
		     sample == (1237 * (right + wrong) + 100) % 4096);
}

/* All seven words of tests/rig/buses/rig_mpu6050.c */
long check_imu(long now_ns, long status, long count, long c)
{
	const unsigned char *bytes = hyp_received();
	int is_right = status == HYP_OK && count == 14;

	for (long k = 0; k < 7; k++)
		is_right &= (bytes[2 * k] << 8 | bytes[2 * k + 1]) ==
			    (1237 * (right + wrong) + 9001 * k + 100) % 65536;
	return judge(is_right);
}

/* A neighbour that ends its circuit */
long fault_when_told(long now_ns, long a, long b, long c)
{
	if (must_fault)
		__builtin_trap();
	return 0;
}
