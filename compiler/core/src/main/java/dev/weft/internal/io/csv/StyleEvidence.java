package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import org.jspecify.annotations.Nullable;

/** Decides from all of a table's cells whether its decimal mark is the point or the comma. */
public final class StyleEvidence {
    private @Nullable NumberStyle proven;
    private String proof = "";
    private @Nullable String doubtfulPoint;
    private @Nullable String doubtfulComma;

    /** Takes note of a cell, and returns whether it is a number in any style. */
    public boolean add(Row row, int column) {
        String cell = row.cell(column);
        String withPoint = NumberStyle.DECIMAL_POINT.normalise(cell);
        if (withPoint != null && proven == NumberStyle.DECIMAL_POINT) {
            return true;
        }
        String withComma = NumberStyle.DECIMAL_COMMA.normalise(cell);
        if (withPoint == null && withComma == null) {
            return false;
        }
        if (withPoint == null || withComma == null) {
            prove(withComma == null ? NumberStyle.DECIMAL_POINT : NumberStyle.DECIMAL_COMMA, row, column);
        } else if (doubtfulPoint == null && cell.contains(".")) {
            doubtfulPoint = row.locate(column);
        } else if (doubtfulComma == null && cell.contains(",")) {
            doubtfulComma = row.locate(column);
        }
        return true;
    }

    /**
     * Returns the style. Where cells such as 1.234 are the only evidence, the separator's custom decides if it makes
     * the mark a decimal one: semicolons go with decimal commas, and other separators with decimal points.
     */
    public NumberStyle decide(char separator) {
        if (proven != null) {
            return proven;
        }
        String doubtful = separator == ';' ? doubtfulPoint : doubtfulComma;
        if (doubtful != null) {
            throw new InvalidInputException(doubtful + " is ambiguous: its mark may start decimals or group thousands."
                    + " Save the file with commas between values, decimal points and no thousands separators.");
        }
        return separator == ';' ? NumberStyle.DECIMAL_COMMA : NumberStyle.DECIMAL_POINT;
    }

    private void prove(NumberStyle style, Row row, int column) {
        if (proven == null) {
            proven = style;
            proof = row.locate(column);
        } else if (proven != style) {
            throw new InvalidInputException(
                    row.locate(column) + " has another decimal mark than " + proof + ". Use one mark throughout.");
        }
    }
}
