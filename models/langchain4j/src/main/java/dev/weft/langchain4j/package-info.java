/** Weft's text models behind the interfaces of LangChain4j. */
@NullMarked
package dev.weft.langchain4j;

import org.jspecify.annotations.NullMarked;
