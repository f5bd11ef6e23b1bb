package dev.weft.spark.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.error.InvalidInputException;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class SourceColumnTest {
    private static final String COMBINING_ACUTE = Character.toString(0x301);

    private static int position(String name, String... columns) {
        StructType schema = new StructType();
        for (String column : columns) {
            schema = schema.add(column, DataTypes.FloatType);
        }
        return new ColumnChoice(schema).take(name, name).position();
    }

    @Test
    void anAccentIsTheSameHoweverItIsEncoded() {
        assertThat(position("durée_min", "duree min", "Dure" + COMBINING_ACUTE + "e (min)"))
                .isEqualTo(1);
    }

    @Test
    void namesThatDifferInTheirMarksOrHaveNoLettersDoNotMatch() {
        assertThatThrownBy(() -> position("दिन", "दान")).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> position("%", "$")).isInstanceOf(InvalidInputException.class);
    }
}
