// SPDX-License-Identifier: MIT
#include "svg_parts.h"

#define LONGEST_FILE_LABEL 40

/* Okabe and Ito's palette, which stays distinct with any colour vision */
static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7",
				       "#e69f00", "#56b4e9", "#000000" };

/* A circuit can have more members than there are colours, so each round of them has its dashes. */
static const char *const dashes[] = { "none", "8 3", "2 2", "8 2 2 2", "4 5" };

void svg_text(FILE *stream, double x, double y, const char *attributes, const char *text)
{
	struct text plain = text_plain(text);

	fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
	for (const char *at = plain.s; *at; at++)
		fprintf(stream, strchr("<>&\"'", *at) ? "&#%d;" : "%c", *at);
	fputs("</text>\n", stream);
}

void svg_begin(FILE *stream, size_t height, const char *title)
{
	fprintf(stream,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" viewBox=\"0 0 %d %zu\" font-family=\"sans-serif\" font-size=\"13\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		SVG_WIDTH, height, SVG_WIDTH, height);
	svg_text(stream, SVG_LEFT, 30, "font-size=\"17\" font-weight=\"bold\"", title);
}

void svg_end(FILE *stream)
{
	fputs("</svg>\n", stream);
}

void svg_mark_across(FILE *stream, double x, int top, int bottom, const char *label)
{
	fprintf(stream, "<path d=\"M%.1f %dV%d\" stroke=\"#ddd\"/>\n", x, top, bottom);
	svg_text(stream, x, bottom + 18, SVG_CENTRED, label);
}

void svg_mark_up(FILE *stream, double y, const char *label)
{
	fprintf(stream, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>\n", SVG_LEFT, y, SVG_RIGHT);
	svg_text(stream, SVG_LEFT - 8, y + 4, "text-anchor=\"end\"", label);
}

void svg_axes(FILE *stream, int top, int bottom)
{
	fprintf(stream, "<path d=\"M%d %dV%dH%d\" fill=\"none\" stroke=\"#333\"/>\n", SVG_LEFT, top,
		bottom, SVG_RIGHT);
}

const char *svg_colour(size_t index)
{
	return colours[index % ARRAY_SIZE(colours)];
}

struct text svg_stroke(size_t index)
{
	struct text text;

	snprintf(text.s, sizeof(text.s), "stroke=\"%s\" stroke-dasharray=\"%s\"", svg_colour(index),
		 dashes[index / ARRAY_SIZE(colours) % ARRAY_SIZE(dashes)]);
	return text;
}

void svg_legend(FILE *stream, size_t index, double y, const char *text)
{
	fprintf(stream, "<path d=\"M%d %.1fh22\" %s stroke-width=\"10\"/>\n", SVG_LEFT, y - 5,
		svg_stroke(index).s);
	svg_text(stream, SVG_LEGEND_X, y, "", text);
}

struct text svg_file_label(const char *path)
{
	const char *tail = path;
	struct text text;

	if (strlen(path) > LONGEST_FILE_LABEL)
		tail += strlen(path) - LONGEST_FILE_LABEL;
	/* Don't begin in the middle of a character. */
	while (tail != path && (*tail & 0xc0) == 0x80)
		tail++;
	snprintf(text.s, sizeof(text.s), "%s%s", tail == path ? "" : "\u2026", tail);
	return text;
}
