package dev.weft.text.internal.stage;

import dev.weft.pattern.TextPattern;
import dev.weft.text.internal.unicode.Utf8Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The decoders that have a name in tokenizer files. */
public final class Detokenizers {
    /** The decoder of a file that names none. */
    public static final Detokenizer SPACED = tokens -> List.of(String.join(" ", tokens));

    /** The decoder that joins all pieces into one. */
    public static final Detokenizer FUSE = tokens -> List.of(String.join("", tokens));

    /** The decoder for tokens in the {@link ByteAlphabet}. */
    public static final Detokenizer BYTE_LEVEL = new ByteLevelDecoder();

    /** The decoder for tokens such as {@code <0x0A>}. */
    public static final Detokenizer BYTE_FALLBACK = new ByteFallbackDecoder();

    /** Pairs of what BERT's word splitting leaves, and what it was before. */
    private static final List<String> TIDIED = List.of(
            " .", ".", " ?", "?", " !", "!", " ,", ",", " ' ", "'", " n't", "n't", " 'm", "'m", " do not", " don't",
            " 's", "'s", " 've", "'ve", " 're", "'re");

    private Detokenizers() {}

    /** Returns the decoder that puts a space before each token that does not continue a word. */
    public static Detokenizer wordPiece(String prefix, boolean tidy) {
        return tokens -> pieces(tokens, i -> {
            String token = tokens.get(i);
            String piece = i == 0 ? token : token.startsWith(prefix) ? token.substring(prefix.length()) : " " + token;
            return tidy ? tidied(piece) : piece;
        });
    }

    /** Returns the decoder that turns a mark into a space, and may drop those of the first token. */
    public static Detokenizer metaspace(int mark, boolean leadingSpace) {
        String marked = Character.toString(mark);
        return tokens -> pieces(tokens, i -> tokens.get(i).replace(marked, i == 0 && leadingSpace ? "" : " "));
    }

    /** Returns the decoder that turns the suffix that ends a word into a space, and drops the last. */
    public static Detokenizer wordSuffix(String suffix) {
        return tokens -> pieces(tokens, i -> tokens.get(i).replace(suffix, i == tokens.size() - 1 ? "" : " "));
    }

    /** Returns the decoder of speech models, which drops repeated tokens and padding. */
    public static Detokenizer ctc(String padding, String wordDelimiter, boolean tidy) {
        return tokens -> {
            List<String> pieces = pieces(tokens, i -> {
                String piece = i > 0 && tokens.get(i).equals(tokens.get(i - 1))
                        ? ""
                        : tokens.get(i).replace(padding, "");
                return tidy ? tidied(piece).replace(wordDelimiter, " ") : piece;
            });
            pieces.removeIf(String::isEmpty);
            return pieces;
        };
    }

    /** Returns the decoder that replaces the matches within each piece. */
    public static Detokenizer replace(TextPattern pattern, String content) {
        TextNormaliser replacing = Normalisers.replace(pattern, content);
        return tokens -> pieces(
                tokens, i -> replacing.normalise(AlignedText.of(tokens.get(i))).toString());
    }

    /** Returns the decoder that drops at most so many of a character from the start and the end of each piece. */
    public static Detokenizer strip(int character, int atStart, int atEnd) {
        return tokens -> pieces(tokens, i -> {
            int[] piece = tokens.get(i).codePoints().toArray();
            int from = 0;
            int to = piece.length;
            while (from < to && from < atStart && piece[from] == character) {
                from++;
            }
            while (from < to && piece.length - to < atEnd && piece[to - 1] == character) {
                to--;
            }
            return new String(piece, from, to - from);
        });
    }

    private static List<String> pieces(List<String> tokens, IntFunction<String> piece) {
        List<String> pieces = new ArrayList<>(tokens.size());
        for (int i = 0; i < tokens.size(); i++) {
            pieces.add(piece.apply(i));
        }
        return pieces;
    }

    private static String tidied(String piece) {
        String result = piece;
        for (int i = 0; i < TIDIED.size(); i += 2) {
            result = result.replace(TIDIED.get(i), TIDIED.get(i + 1));
        }
        return result;
    }

    private static final class ByteLevelDecoder implements Detokenizer {
        @Override
        public List<String> decode(List<String> tokens) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            for (String token : tokens) {
                bytes.writeBytes(rawBytes(token));
            }
            return List.of(Utf8Bytes.decode(bytes.toByteArray()));
        }

        @Override
        public byte[] rawBytes(String token) {
            return ByteAlphabet.read(token);
        }
    }

    private static final class ByteFallbackDecoder implements Detokenizer {
        @Override
        public List<String> decode(List<String> tokens) {
            List<String> pieces = new ArrayList<>();
            ByteArrayOutputStream run = new ByteArrayOutputStream();
            for (String token : tokens) {
                byte[] bytes = rawBytes(token);
                if (bytes == null) {
                    endRun(run, pieces);
                    pieces.add(token);
                } else {
                    run.writeBytes(bytes);
                }
            }
            endRun(run, pieces);
            return pieces;
        }

        /** A run of bytes that is broken anywhere becomes one U+FFFD for each. */
        private static void endRun(ByteArrayOutputStream run, List<String> pieces) {
            if (run.size() > 0) {
                String text = run.toString(StandardCharsets.UTF_8);
                boolean whole = Arrays.equals(text.getBytes(StandardCharsets.UTF_8), run.toByteArray());
                pieces.addAll(
                        whole ? List.of(text) : Collections.nCopies(run.size(), String.valueOf(Utf8Bytes.REPLACEMENT)));
                run.reset();
            }
        }

        @Override
        public byte @Nullable [] rawBytes(String token) {
            boolean isByte = token.length() == 6
                    && token.startsWith("<0x")
                    && token.endsWith(">")
                    && HexFormat.isHexDigit(token.charAt(3))
                    && HexFormat.isHexDigit(token.charAt(4));
            return isByte ? HexFormat.of().parseHex(token, 3, 5) : null;
        }
    }
}
