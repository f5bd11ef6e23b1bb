/**
 * The part of Jinja that chat templates use. Values are only those of JSON, so a template can reach no Java object, and
 * each character remembers whether it came from the template or from its data.
 */
@NullMarked
package dev.weft.text.internal.jinja;

import org.jspecify.annotations.NullMarked;
