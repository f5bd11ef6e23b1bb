/** Fine-tunes a pretrained encoder to label texts. */
@NullMarked
package dev.weft.samples.finetune;

import org.jspecify.annotations.NullMarked;
