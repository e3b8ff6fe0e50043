"""The shop's tables."""

from django.db import connection, models


class Customer(models.Model):
    name = models.CharField(max_length=50)


class Order(models.Model):
    customer = models.ForeignKey(Customer, on_delete=models.CASCADE)
    cents = models.IntegerField()

    def label(self) -> str:
        return f"{self.pk}: {self.customer.name}"


def fill() -> None:
    with connection.schema_editor() as editor:
        editor.create_model(Customer)
        editor.create_model(Order)
    customers = Customer.objects.bulk_create([Customer(name=f"customer {n}") for n in range(30)])
    Order.objects.bulk_create([Order(customer=customers[n % 30], cents=37 * n) for n in range(120)])
