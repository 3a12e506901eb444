// SPDX-License-Identifier: MIT
/* Hands what is wrong with a hyplet to whoever asked for it. */
#include "hypfile.h"

static void deliver(struct hypfile_request *request, struct hypfile_complaint complaint)
{
	complaint.message = failure();
	request->complain(request->context, &complaint);
	if (request->complaints_wanted)
		request->complaints_wanted--;
}

void hypfile_complain(struct hypfile_request *request, enum hypfile_topic topic)
{
	deliver(request, (struct hypfile_complaint){ .topic = topic });
}

void hypfile_complain_of_param(struct hypfile_request *request, enum hypfile_topic topic,
			       size_t param)
{
	deliver(request, (struct hypfile_complaint){ .topic = topic, .param = param });
}
